from django.urls import re_path

from landing.pages import views

urlpatterns = [
    re_path(r"^images/(?P<name>[0-9a-f]{24}[-.0-9a-z]{0,30}\.(?:png|jpe?g|webp|gif|svg))$", views.serve_image),
    re_path(r"^assets/fonts/(?P<name>[-_0-9a-z]{1,60}\.woff2)$", views.serve_font),
    re_path(r"^assets/illustrations/(?P<key>[a-z]+)\.svg$", views.serve_illustration),
]
