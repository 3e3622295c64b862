"""What happens to a lead, for the parts that act on it. Each is sent inside the transaction that records it."""

from django.dispatch import Signal

# With `lead` and `is_fast_submit`: it is new and no spam, or was released. A fast one may begin a flood.
accepted = Signal()
# With `lead` and `submission`: the form was sent again with the address of an accepted lead.
repeated = Signal()
# With `lead` and `is_fast_submit`: under double opt-in, the owner of its address must be asked by mail.
confirmation_required = Signal()
# With `leads`, a list: they had been accepted, and are now held or marked as spam.
withheld = Signal()

# With `address`, in canonical form: a person has asked what is kept about them. Each receiver returns a dict of
# JSON-able values under names of its own, such as {"sales": [...]}. It is sent outside any transaction.
collecting = Signal()
# With `leads`, a list, just before they are deleted, and `address`. That is the canonical address when a whole person
# is erased (who may have no leads at all), and None when leads have only expired.
erasing = Signal()
