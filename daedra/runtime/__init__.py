"""What a running call needs: checked arguments, its deadline, shared budgets, the cache, packages and programs."""
