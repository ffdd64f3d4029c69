"""The form in which tables and plain values enter and leave a sandbox. Both sides run this code.

After a signature come the columns, each as an Arrow stream of a plain type, and last the JSON that
says what they make up. Each part begins with its length. Saved conversations hold such files.

It is copied into the sandbox's image, so it imports nothing else of ours.
"""
