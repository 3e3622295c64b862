from bs4 import BeautifulSoup


def fetch_page(client, path, **options):
    response = client.get(path, **options)
    assert response.status_code == 200
    return BeautifulSoup(response.text, "html.parser")


def get_results_url(campaign):
    return f"/admin/dashboard/{campaign.pk}/"


def get_text(element):
    return " ".join(element.text.split())
