"""The test for zero: exact algebra in exponentials, logarithms, radicals and roots of unity."""
