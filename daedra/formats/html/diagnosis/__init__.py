"""What keeps a page from being read whole: an anti-bot challenge, a need for scripts, or parts at other addresses."""
