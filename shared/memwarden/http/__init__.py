"""What every route needs: its caller, paging and problem details."""
