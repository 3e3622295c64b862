from landing.sales.models.imports import Correction, Import, SavedColumnMapping, Upload
from landing.sales.models.internal import (
    ChangedLead,
    CompanyLead,
    ErasedKnownLead,
    ErasureTombstone,
    PendingStage,
    SalesSyncState,
    Summary,
)
from landing.sales.models.sale import Buyer, Contact, Sale
from landing.sales.models.spend import Spend

__all__ = [
    "Buyer",
    "ChangedLead",
    "CompanyLead",
    "Contact",
    "Correction",
    "ErasedKnownLead",
    "ErasureTombstone",
    "Import",
    "PendingStage",
    "Sale",
    "SalesSyncState",
    "SavedColumnMapping",
    "Spend",
    "Summary",
    "Upload",
]
