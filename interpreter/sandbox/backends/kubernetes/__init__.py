"""The back end that runs each sandbox as a pod."""
