from django.urls import include, path

urlpatterns = [path("abtesting/", include("wagtail_ab_testing.urls")), path("", include("wagtail.urls"))]
