"""The part network: its layout, its inference, its maps, and the outline traced from them."""
