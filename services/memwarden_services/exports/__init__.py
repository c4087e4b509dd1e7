"""Write a workspace's memories out, in several formats."""
