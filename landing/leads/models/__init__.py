from landing.leads.models.lead import Download, Lead, SpamSignal, Stage, Submission, new_key
from landing.leads.models.stages import QUALIFIED_STAGES, ReportedStage, Review, StageChange, StageName, StageRule

__all__ = [
    "QUALIFIED_STAGES",
    "Download",
    "Lead",
    "ReportedStage",
    "Review",
    "SpamSignal",
    "Stage",
    "StageChange",
    "StageName",
    "StageRule",
    "Submission",
    "new_key",
]
