"""Reading a project's repository: its identity, branch and files."""
