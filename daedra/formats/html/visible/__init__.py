"""Make the tree hold what a visitor can get to see. `reveal` runs the steps."""
