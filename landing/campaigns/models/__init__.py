from landing.campaigns.models.campaign import Campaign
from landing.campaigns.models.design import Brand
from landing.campaigns.models.external import TrackedName, UploadedPage
from landing.campaigns.models.upload import Upload
from landing.campaigns.models.variant import Revision, Variant

__all__ = ["Brand", "Campaign", "Revision", "TrackedName", "Upload", "UploadedPage", "Variant"]
