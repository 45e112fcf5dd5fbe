"""Text rules that need no model: sentences, languages, names, contacts and traits."""
