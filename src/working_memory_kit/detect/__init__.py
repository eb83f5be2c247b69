"""What a repo uses: its stack, neighbouring tools and clients."""
