"""What every process needs: settings, logs, locks, the data folder and background tasks."""
