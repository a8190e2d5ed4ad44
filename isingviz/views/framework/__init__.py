"""What all pages share. Start with page.py; nothing here knows any one page."""
