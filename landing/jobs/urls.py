"""A job's progress page and its file. Both are for the person who started it."""

from django.contrib import admin
from django.urls import path

from landing.jobs.views import download_file, show_progress

urlpatterns = [
    path("jobs/<int:pk>/", admin.site.admin_view(show_progress), name="job"),
    path("jobs/<int:pk>/file/", admin.site.admin_view(download_file), name="job-file"),
]
