"""The server under the page: who may use it, and the files that pass in and out."""
