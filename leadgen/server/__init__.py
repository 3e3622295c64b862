"""The web process: Django behind granian's RSGI interface.

An event loop does all waiting on clients. It reads each request body to its end before a thread runs the view, and it
sends files after the thread is released, so a slow client costs a socket and never a thread.
"""
