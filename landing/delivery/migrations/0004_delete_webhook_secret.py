from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("delivery", "0003_convert_webhooks_and_notices")]

    operations = [migrations.DeleteModel("WebhookSecret")]
