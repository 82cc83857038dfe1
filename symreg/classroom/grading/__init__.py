"""A whole class's grades, feedback and report, with the teacher's own marks kept from run to run."""
