"""Closed forms of completions and conditional covariances, and the regions on which they hold.

They are worked out here, from verified representers, on cells whose order is proved for all allowed parameters. The
search only advises: it suggests antiderivatives and shorter formulas, and each suggestion is verified as an identity
on its region. In this package s is the later time and t the earlier one.
"""
