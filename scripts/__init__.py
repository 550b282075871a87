"""Programs that build, measure and maintain the course. Run one from the top folder: python -m scripts.ROOM.NAME"""
