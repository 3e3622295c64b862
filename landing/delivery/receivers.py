from landing.delivery import selectors, services
from landing.leads import signals

signals.accepted.connect(services.queue_new_lead)
signals.repeated.connect(services.queue_repeat_submission)
signals.confirmation_required.connect(services.queue_confirmation_request)
signals.withheld.connect(services.withhold_deliveries)
signals.collecting.connect(selectors.collect_personal_data)
