"""The script tag. It asks for a ticket from the host's page, and then shows the real page in a frame."""
