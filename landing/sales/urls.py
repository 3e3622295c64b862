from django.urls import path

from landing.core.views import require_staff
from landing.sales.models import Upload
from landing.sales.views import contacts, imports, spend, stages, uploads

_upload_file = require_staff(uploads.upload_file, "sales.add_import")

urlpatterns = [
    path("sales/upload/", _upload_file, {"kind": Upload.Kind.SALES}, name="sales-upload-sales"),
    path("sales/upload/contacts/", _upload_file, {"kind": Upload.Kind.CONTACTS}, name="sales-upload-contacts"),
    path("sales/upload/spend/", _upload_file, {"kind": Upload.Kind.SPEND}, name="sales-upload-spend"),
    path("sales/upload/<int:pk>/", require_staff(uploads.map_columns, "sales.add_import"), name="sales-mapping"),
    path("sales/imports/", require_staff(imports.list_imports, "sales.view_import"), name="sales-imports"),
    path("sales/imports/<int:pk>/undo/", require_staff(imports.undo_import, "sales.change_import"), name="sales-undo"),
    path("sales/contacts/", require_staff(contacts.list_contacts, "sales.view_contact"), name="sales-contacts"),
    path(
        "leads/lead/stages/import/",
        require_staff(stages.import_stages, "leads.change_lead"),
        name="sales-import-stages",
    ),
    path("sales/spend/", require_staff(spend.manage_spend, "sales.view_spend"), name="sales-spend"),
]
