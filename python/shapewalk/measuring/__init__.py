"""From tracks as found to gait as reported: corrections, who the subject is, and their scale."""
