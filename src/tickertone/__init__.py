"""Does news and tweet sentiment improve a stock forecast?"""
