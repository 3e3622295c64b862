from benchmarks.scale.features import inputs
from benchmarks.scale.features.timer import Timer
from benchmarks.scale.sizes import LARGE
from landing.leads.models import Lead


def measure_imports(timer: Timer) -> None:
    home = timer.site.home
    timer.time_command("import_stages", inputs.write_stage_file(home / "stages.csv", 0))
    timer.time_command("import_spend", LARGE, inputs.write_spend_file(home / "spend.csv"))
    timer.time_command("import_page", "uploaded", inputs.write_page_archive(home / "page.zip"), "--variant=a", "--live")


def measure_reads(timer: Timer) -> None:
    email = Lead.objects.earliest("pk").email
    timer.time_command("stats", LARGE, "--json", "--by=utm_campaign")
    timer.time_command("stats", LARGE, "--csv", "--by=day", "--range=last-month")
    timer.time_command("export_conversions", LARGE)
    timer.time_command("export_person", email)
    timer.time_command("erase_person", email, "--yes")
