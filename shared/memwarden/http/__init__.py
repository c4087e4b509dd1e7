"""What every route needs: its caller, paging, problem details, and a way to the decider."""
