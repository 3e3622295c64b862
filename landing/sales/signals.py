from django.dispatch import Signal

# With `campaign_id`: its spend was entered, imported or deleted.
spend_changed = Signal()
