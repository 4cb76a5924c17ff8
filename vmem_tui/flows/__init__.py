"""What a key sets in motion, whichever screen it is pressed on."""
