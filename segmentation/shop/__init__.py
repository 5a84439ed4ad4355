"""A shop's orders and customers, and the portable SQL that defines their figures."""
