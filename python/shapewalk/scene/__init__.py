"""What the pixels say: edges, camera motion, background, colours and body parts."""
