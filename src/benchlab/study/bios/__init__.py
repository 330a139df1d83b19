"""Sets the BIOS of a Dell host through its iDRAC. Every write is left to the Redfish modules."""
