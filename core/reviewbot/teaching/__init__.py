"""What the developer tells reviewbot to say, or never to say. Each part is reached by `Inbox`."""
