import django.db.models.deletion
from django.db import migrations, models

import landing.campaigns.models.campaign
import landing.campaigns.models.variant
import landing.campaigns.upload_paths


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(editable=False)),
                ("idea", models.PositiveIntegerField(editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("author", models.CharField(blank=True, editable=False, max_length=150)),
                ("layout", models.CharField(default="split", max_length=60)),
                ("eyebrow", models.CharField(blank=True, max_length=80)),
                ("headline", models.CharField(max_length=200)),
                ("subheadline", models.CharField(blank=True, max_length=400)),
                ("text", models.TextField(blank=True, max_length=10000)),
                ("image", models.FileField(blank=True, upload_to=landing.campaigns.upload_paths.build_image_path)),
                ("image_width", models.PositiveIntegerField(editable=False, null=True)),
                ("image_height", models.PositiveIntegerField(editable=False, null=True)),
                ("image_alt", models.CharField(blank=True, max_length=200, verbose_name="image description")),
                ("logo", models.FileField(blank=True, upload_to=landing.campaigns.upload_paths.build_image_path)),
                ("accent", models.CharField(default="#4f46e5", max_length=7)),
                ("background", models.CharField(default="#ffffff", max_length=7)),
                ("form_heading", models.CharField(blank=True, max_length=120)),
                ("fields", models.JSONField(default=landing.campaigns.models.variant.get_default_fields)),
                ("button", models.CharField(default="Get it now", max_length=60)),
                ("thanks_headline", models.CharField(default="Thank you", max_length=200)),
                ("thanks_text", models.TextField(blank=True, max_length=10000)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("slug", models.SlugField(max_length=60, unique=True, verbose_name="address")),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("live", "Live"), ("archived", "Archived")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("host", models.CharField(blank=True, max_length=253, verbose_name="own host name")),
                (
                    "time_zone",
                    models.CharField(default=landing.campaigns.models.campaign.get_default_time_zone, max_length=60),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("is_deleting", models.BooleanField(default=False, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("stamp", models.BigIntegerField(default=0, editable=False)),
                ("title", models.CharField(blank=True, max_length=120, verbose_name="page title")),
                ("description", models.CharField(blank=True, max_length=300)),
                (
                    "social_image",
                    models.FileField(blank=True, upload_to=landing.campaigns.upload_paths.build_image_path),
                ),
                ("organisation", models.CharField(blank=True, max_length=100)),
                ("language", models.CharField(default="en", max_length=20)),
                ("optional_label", models.CharField(default="optional", max_length=30)),
                ("privacy_label", models.CharField(default="Privacy policy", max_length=60)),
                ("download_label", models.CharField(default="Download your copy", max_length=60)),
                ("next_label", models.CharField(default="Continue", max_length=60)),
                (
                    "mailed_label",
                    models.CharField(default="The link is also on its way to you by email.", max_length=200),
                ),
                (
                    "file",
                    models.FileField(
                        blank=True, max_length=255, upload_to=landing.campaigns.upload_paths.build_gated_file_path
                    ),
                ),
                ("next_url", models.URLField(blank=True, max_length=500, verbose_name="booking page")),
                (
                    "goal",
                    models.CharField(
                        choices=[("leads", "Leads"), ("sales", "Sales"), ("revenue", "Revenue")],
                        default="leads",
                        max_length=10,
                    ),
                ),
                ("submit_reward", models.FloatField(default=1.0)),
                ("download_reward", models.FloatField(default=0.25)),
                ("learner", models.CharField(default="interval_estimate", max_length=50)),
                ("learner_parameters", models.JSONField(blank=True, default=dict)),
                ("attribution_days", models.PositiveSmallIntegerField(default=180)),
                ("match_domain", models.BooleanField(default=False, verbose_name="match sales by company domain")),
                ("refuse_free_mail", models.BooleanField(default=False)),
                ("refused_domains", models.TextField(blank=True, max_length=20000)),
                ("consent_text", models.TextField(blank=True, max_length=2000)),
                ("consent_checkbox", models.BooleanField(default=False)),
                ("privacy_url", models.URLField(blank=True, max_length=500, verbose_name="privacy policy")),
                ("use_cookies", models.BooleanField(default=True)),
                ("retention_days", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("mail_link", models.BooleanField(default=True, verbose_name="email the download link")),
                ("notify", models.TextField(blank=True, max_length=2000, verbose_name="tell the sales team")),
                ("webhook_url", models.URLField(blank=True, max_length=500)),
                ("analytics_tag", models.TextField(blank=True, max_length=10000)),
                ("conversion_tag", models.TextField(blank=True, max_length=10000)),
                ("tag_origins", models.TextField(blank=True, max_length=2000)),
                ("embed_origins", models.TextField(blank=True, max_length=2000)),
            ],
            options={
                "ordering": ["-created_at"],
                "permissions": [("change_tags", "Can put scripts on a campaign's pages")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("host", ""), _negated=True), fields=("host",), name="one_per_host"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.SlugField(max_length=60)),
                ("name", models.CharField(max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("live", "Live"), ("paused", "Paused"), ("archived", "Archived")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("set_aside", models.BooleanField(default=False)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="variants", to="campaigns.campaign"
                    ),
                ),
                (
                    "revision",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="current_of",
                        to="campaigns.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="revision",
            name="variant",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="revisions",
                to="campaigns.variant",
            ),
        ),
        migrations.AddConstraint(
            model_name="variant",
            constraint=models.UniqueConstraint(fields=("campaign", "key"), name="one_variant_per_key"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("variant", "number"), name="one_revision_per_number"),
        ),
    ]
