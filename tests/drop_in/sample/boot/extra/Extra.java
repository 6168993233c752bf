package extra;

public class Extra {}
