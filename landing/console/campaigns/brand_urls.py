"""Everything under /admin/brand/."""

from django.urls import path

from landing.console.campaigns.views import brand, library
from landing.core.views import require_staff

urlpatterns = [
    path("", require_staff(brand.edit_brand, "campaigns.change_brand"), name="brand"),
    path("images/", require_staff(library.show_library, "campaigns.change_upload"), name="brand-library"),
    path("images/list/", require_staff(library.list_images, "campaigns.change_upload"), name="brand-images"),
    path(
        "images/<int:pk>/remove/",
        require_staff(library.remove_image, "campaigns.change_upload"),
        name="brand-remove-image",
    ),
    path("uploads/<slug:purpose>/", require_staff(library.upload_file, "campaigns.add_upload"), name="brand-upload"),
]
