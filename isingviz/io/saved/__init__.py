"""The versioned JSON documents that isingviz saves and opens again."""
