"""Topics, alerts and reports. `catalogue.Catalogue` and `report.make_report` are the ways in."""
