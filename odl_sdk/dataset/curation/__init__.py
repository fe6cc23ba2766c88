"""The OmniDocLayout paper's curation: three filters, two de-duplications, and splits by document."""
