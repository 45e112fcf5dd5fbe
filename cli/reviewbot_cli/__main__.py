"""`python -m reviewbot_cli`, by which an editor or a login item starts the server."""

from reviewbot_cli.main import main

if __name__ == "__main__":
    main()
