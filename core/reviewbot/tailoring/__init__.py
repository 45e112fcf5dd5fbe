"""Has a larger model, which the developer runs, fit, shorten or translate one draft."""
