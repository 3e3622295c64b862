from django.urls import path, re_path

from landing.serving import confirmation, downloads, page_assets, thank_you, views

urlpatterns = [
    path("", views.redirect_to_demo),
    re_path(r"^assets/pages/(?P<key>[0-9a-f]{24})/(?P<path>.{1,300})$", page_assets.serve_asset),
    path("<slug:slug>", views.append_slash),
    path("<slug:slug>/", views.serve_uncached_campaign),
    path("<slug:slug>/thanks/", thank_you.restore_thank_you_page),
    path("<slug:slug>/thanks/<str:link>/", thank_you.show_thank_you_page, name="thanks"),
    path("<slug:slug>/file/<str:link>/", downloads.download_file, name="file"),
    path("<slug:slug>/confirm/<str:link>/", confirmation.show_confirmation_page, name="confirm"),
    path("<slug:slug>/get/<str:link>/", downloads.show_download_page, name="from-mail"),
]
