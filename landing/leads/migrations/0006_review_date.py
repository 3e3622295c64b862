import datetime

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0007_qualified_goal"),
        ("leads", "0005_stages"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="review",
            name="reviews_by_time",
        ),
        migrations.AddField(
            model_name="review",
            name="date",
            field=models.DateField(default=datetime.date(2000, 1, 1)),
            preserve_default=False,
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["campaign", "date", "is_counted", "stage", "action"], name="reviews_by_date"),
        ),
    ]
