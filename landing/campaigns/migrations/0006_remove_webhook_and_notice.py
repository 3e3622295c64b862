from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0005_external_pages"), ("delivery", "0003_convert_webhooks_and_notices")]

    operations = [migrations.RemoveField("campaign", "notify"), migrations.RemoveField("campaign", "webhook_url")]
