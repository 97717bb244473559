"""Search policy: whom to ask, when, and how to merge what they say."""
