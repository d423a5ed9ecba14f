"""The theorems about junction trees and bands."""
