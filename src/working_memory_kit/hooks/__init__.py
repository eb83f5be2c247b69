"""The hook front end: a client's payload in, that client's reply out."""
