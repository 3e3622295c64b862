import subprocess


def create_certificate(directory, host="localhost"):
    """Write a self-signed certificate for `host` into `directory`, and return its path and its key's."""
    certificate, key = directory / f"{host}.pem", directory / f"{host}.key"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", f"/CN={host}"]
    command += ["-addext", f"subjectAltName=DNS:{host}", "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
