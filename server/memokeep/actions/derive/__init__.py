"""Drawing more from what is stored: links, the graph, proposals and summaries."""
